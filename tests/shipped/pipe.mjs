// Hosts the npm package's module for tests/src/shipped.rs: one request a line, bytes in hexadecimal.
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { IMPORTS, Instance } from '../../worker/package/src/instance.ts'
import { Event, HEADER_BYTES, prepareArguments, readByte, readCount, readReply, Request, writeRequest } from '../../worker/package/src/wire.ts'

const [module, ...limits] = process.argv.slice(2)
const instance = new Instance((await WebAssembly.instantiate(readFileSync(module), IMPORTS)).instance)
const connections = []

function tell(kind, connection, args) {
  const response = instance.respond(writeRequest(instance.reserve(prepareArguments(args)), kind, connection, args))
  response.at += HEADER_BYTES
  for (let event; (event = readByte(response)) !== Event.End; ) {
    const target = connections[readCount(response)]
    const contents = readReply(response, true)
    if (event === Event.Output) target.output += Buffer.from(contents).toString('hex')
    else target.state = 'closed'
  }
}

const SEED = 1
tell(Request.Start, 0, [0, '', SEED, ...limits])

const requests = {
  connect(connection, address) {
    connections[connection] = { state: 'open', output: '' }
    tell(Request.Accept, connection, [address, '127.0.0.1:6379'])
  },
  send: (connection, bytes) => tell(Request.Receive, connection, [Buffer.from(bytes, 'hex')]),
  close: connection => tell(Request.Disconnect, connection, []),
  advance: (connection, milliseconds) => tell(Request.Advance, connection, [milliseconds]),
  receive(connection) {
    console.log(connections[connection].state, connections[connection].output)
    connections[connection].output = ''
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const [name, connection, argument] = line.split(' ')
  requests[name](Number(connection), argument)
}
