import { createEngine } from 'redstep'
import Redis from 'redstep/ioredis'

export const dynamic = 'force-dynamic'

export async function GET() {
  const engine = await createEngine()
  return Response.json([await new Redis().incr('visits'), await engine.connect().call('PING')])
}
