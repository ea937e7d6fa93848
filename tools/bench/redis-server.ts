import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'

/** Starts a redis-server on loopback that lasts as long as this process, and returns its port. */
export async function startRedis(): Promise<number> {
  const probe = createServer()
  await once(probe.listen(0, '127.0.0.1'), 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')

  const args = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', '', '--dbfilename', `redstep-${process.pid}.rdb`]
  const server = spawn('redis-server', args, { cwd: tmpdir() })
  process.on('exit', () => server.kill('SIGKILL'))
  // Go on only if this server got the port, since the benchmarks send FLUSHALL.
  await new Promise<void>((ready, fail) => {
    server.stdout.on('data', (log: Buffer) => log.includes('Ready to accept') && ready())
    server.on('error', fail).on('exit', () => fail(new Error(`redis-server did not start on port ${port}`)))
  })
  return port
}
