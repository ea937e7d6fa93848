// The format of requests and responses. worker/src/engine/wire.rs describes it, and is the other end.
import { type Argument, type Reply, ReplyError } from './api.ts'
import type { Cursor } from './instance.ts'

export const Request = {
  Start: 0, Connect: 1, Disconnect: 2, Execute: 3, Advance: 4, StopScript: 5,
  SetBack: 6, Clear: 7, Accept: 8, Receive: 9, EndInput: 10, Pause: 11, Resume: 12,
} as const
export const Event = { End: 0, Reply: 1, Push: 2, Closed: 3, Output: 4 } as const
export const HEADER_BYTES = 21
const Tag = { Ok: 0, Text: 1, Bulk: 2, Error: 3, Number: 4, BigInt: 5, Null: 6, True: 7, False: 8, Array: 9, Map: 10 } as const

/** Under these lengths, a loop beats the fixed cost of calling the text encoder or decoder. */
const SHORT_ARGUMENT = 48
const SHORT_REPLY = 12
/** Longer text is encoded first, rather than given room for three bytes a character. */
const LONG_ARGUMENT = 16 * 1024
/** A request is copied twice inside a module that can address 4 GB. */
const MAX_REQUEST_BYTES = 512 * 1024 * 1024

const encoder = new TextEncoder()
const decoder = new TextDecoder('utf-8', { ignoreBOM: true })
const float = new DataView(new ArrayBuffer(8))

/** Turns each argument into text or bytes, in place, and returns the most room that the request can need. */
export function prepareArguments(args: Argument[]): number {
  let size = 5
  for (let index = 0; index < args.length; index++) {
    let argument = args[index]
    if (typeof argument !== 'string' || argument.length > LONG_ARGUMENT) argument = args[index] = convert(argument, index)
    size += 4 + (typeof argument === 'string' ? 3 * argument.length : argument.length)
  }
  if (size > MAX_REQUEST_BYTES) throw new ReplyError(`REDSTEP a command may have at most ${MAX_REQUEST_BYTES} bytes`)
  return size
}

function convert(argument: unknown, index: number): string | Uint8Array {
  if (typeof argument === 'number' || typeof argument === 'bigint') return String(argument)
  if (typeof argument === 'string') return encoder.encode(argument)
  // Unlike instanceof, this knows bytes from another realm, such as a test runner's.
  if (ArrayBuffer.isView(argument)) return new Uint8Array(argument.buffer, argument.byteOffset, argument.byteLength)
  const found = argument === null ? 'null' : Array.isArray(argument) ? 'an array' : typeof argument
  throw new TypeError(`Argument ${index} must be a string, a number or a Uint8Array, not ${found}`)
}

/** Writes a request whose arguments are prepared, and returns its length. */
export function writeRequest({ bytes, at: start }: Cursor, kind: number, connection: number, args: Argument[]): number {
  bytes[start] = kind
  writeCount(bytes, start + 1, connection)
  let at = start + 5
  for (const argument of args as (string | Uint8Array)[]) {
    let length = argument.length
    if (typeof argument === 'string') length = writeText(bytes, at + 4, argument)
    else bytes.set(argument, at + 4)
    writeCount(bytes, at, length)
    at += 4 + length
  }
  return at - start
}

function writeCount(bytes: Uint8Array, at: number, count: number): void {
  bytes[at] = count
  bytes[at + 1] = count >> 8
  bytes[at + 2] = count >> 16
  bytes[at + 3] = count >> 24
}

function writeText(bytes: Uint8Array, at: number, text: string): number {
  if (text.length <= SHORT_ARGUMENT) {
    let bits = 0
    for (let index = 0; index < text.length; index++) bits |= bytes[at + index] = text.charCodeAt(index)
    if (bits < 0x80) return text.length
  }
  return encoder.encodeInto(text, bytes.subarray(at, at + 3 * text.length)).written
}

export function readByte(cursor: Cursor): number {
  return cursor.bytes[cursor.at++]!
}

export function readCount(cursor: Cursor): number {
  const { bytes, at } = cursor
  cursor.at += 4
  return bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24)
}

export function readFloat(cursor: Cursor): number {
  float.setInt32(0, readCount(cursor), true)
  float.setInt32(4, readCount(cursor), true)
  return float.getFloat64(0, true)
}

function readText(cursor: Cursor): string {
  const length = readCount(cursor)
  const { bytes, at } = cursor
  cursor.at += length
  if (length <= SHORT_REPLY) {
    let text = ''
    let bits = 0
    for (let index = at; index < at + length; index++) {
      bits |= bytes[index]!
      text += String.fromCharCode(bytes[index]!)
    }
    if (bits < 0x80) return text
  }
  return decoder.decode(bytes.subarray(at, at + length))
}

function readBytes(cursor: Cursor): Uint8Array {
  const length = readCount(cursor)
  return cursor.bytes.slice(cursor.at, (cursor.at += length))
}

export function readReply(cursor: Cursor, asBytes: boolean): Reply<Uint8Array> {
  const tag = readByte(cursor)
  switch (tag) {
    case Tag.Ok:
      return 'OK'
    case Tag.Bulk:
      return asBytes ? readBytes(cursor) : readText(cursor)
    case Tag.Number:
      return readFloat(cursor)
    case Tag.Null:
      return null
    case Tag.Array: {
      const items = []
      for (let left = readCount(cursor); left > 0; left--) items.push(readReply(cursor, asBytes))
      return items
    }
    case Tag.Map: {
      const map = new Map<Reply<Uint8Array>, Reply<Uint8Array>>()
      for (let left = readCount(cursor); left > 0; left--) map.set(readReply(cursor, asBytes), readReply(cursor, asBytes))
      return map
    }
    case Tag.Text:
      return readText(cursor)
    case Tag.Error:
      return new ReplyError(readText(cursor))
    case Tag.BigInt:
      return BigInt(readText(cursor))
    default:
      return tag === Tag.True
  }
}
