/** What findRace's clients connect to. No socket is opened, and nothing listens on this port. */
export const RACE_ADDRESS = '127.0.0.1:1'

/** The diagnostics channel on which `redstep/ioredis` tells of each write to one of its own engines. */
export const MEMORY_WRITES = 'redstep:ioredis:write'
