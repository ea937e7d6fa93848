// The same module as `require` gives, with its names spelt out for `import`.
import Redis from './ioredis.cjs'

export default Redis
export { Redis }
export const { AbstractConnector, Cluster, Command, Pipeline, ReplyError, ScanStream, print, getEngine, resetEngines } = Redis
export const { CommandTimeoutDuringMaintenanceError, MaxRetriesPerRequestError, SocketTimeoutDuringMaintenanceError, WatchError } = Redis
export const { SentinelConnector, SentinelIterator } = Redis
