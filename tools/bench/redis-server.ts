import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'

export interface RunningServer {
  child: ChildProcess
  port: number
}

/** Starts a redis-server on loopback that lasts at most as long as this process. */
export async function startRedis(): Promise<RunningServer> {
  const probe = createServer()
  await once(probe.listen(0, '127.0.0.1'), 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')

  const args = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', '', '--dbfilename', `redstep-${process.pid}.rdb`]
  const server = spawn('redis-server', args, { cwd: tmpdir() })
  endWithThisProcess(server)
  // Go on only if this server got the port, since the benchmarks send FLUSHALL.
  await new Promise<void>((ready, fail) => {
    server.stdout.on('data', (log: Buffer) => log.includes('Ready to accept') && ready())
    server.on('error', fail).on('exit', () => fail(new Error(`redis-server did not start on port ${port}`)))
  })
  return { child: server, port }
}

export function endWithThisProcess(child: ChildProcess): void {
  const end = () => child.kill('SIGKILL')
  process.on('exit', end)
  child.on('exit', () => process.off('exit', end))
}
