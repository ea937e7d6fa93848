// Verdicts in words.
import { type Reply, ReplyError } from '../api.ts'
import type { Verdict } from './api.ts'
import { linkTo } from './link.ts'
import { commandName, type Finding } from './model.ts'
import { GUESSED_STALLS } from './moves.ts'
import { writeSchedule } from './options.ts'
import { PROBED_LAPS } from './run.ts'
import type { Runner } from './runner.ts'
import { START_TIME } from './server.ts'
import type { Entry, World } from './world.ts'

/** Characters of one word, and of a whole command or reply, that a schedule shows. */
const WORD_LENGTH = 48
const LINE_LENGTH = 120

function verdict(runner: Runner, fields: Pick<Verdict, 'outcome'> & Partial<Omit<Verdict, 'toString'>>, lines: string[]): Verdict {
  const result = { runs: runner.runs, assumptions: [], warnings: [], ...fields }
  return Object.defineProperty(result, 'toString', { value: () => lines.join('\n') })
}

export function unknown(runner: Runner, reason: string): Verdict {
  return verdict(runner, { outcome: 'unknown', reason }, [`No verdict after ${count(runner.runs, 'run')}. ${reason}.`])
}

export function safe(runner: Runner, states: number, ranEverySchedule: boolean): Verdict {
  const { scenario, noticed, mode, tokens, active } = runner
  const { crashes, pauses, maxPause, drops, horizon } = scenario.explore
  const stalls = `a client stalls${maxPause < Infinity ? ` for at most ${maxPause / 1000} s at a step,` : ' only'} until a deadline or the millisecond before it`
  const guesses = `, until a time that a command names, or once in a run for ${Object.keys(GUESSED_STALLS).join(', ')}`
  const assumptions = [
    crashes > 0 ? `at most ${count(crashes, 'client')} ${crashes > 1 ? 'crash' : 'crashes'}` : 'no client crashes',
    pauses ? stalls + (mode.timed ? guesses : '') : 'no client stalls: time passes only while all of them wait',
    drops > 0 ? `at most ${count(drops, 'connection')} ${drops > 1 ? 'drop' : 'drops'}` : 'no connection drops and no reply is lost',
    ranEverySchedule
      ? "a client's code runs undisturbed from one command, timer or step() to the next"
      : 'clients and properties share nothing but Redis and what is done inside step()',
    ranEverySchedule && !mode.staggered && 'no client reads or writes a shared variable before its first command, timer or step()',
    horizon < Infinity && `the clock stops after ${horizon / 1000} s`,
    noticed.has('seed') && `Math.random() and Redis's random choices are those of seed ${scenario.seed}`,
    // Nothing shows whether code uses these, and a rare branch on one could go unseen.
    'no branch depends on chance from crypto, or on a copy of Date.now or Math.random that was taken before findRace',
    tokens.size > 0 && 'random tokens never collide, and only whether two are equal matters',
    noticed.has('loops') && `a loop that went round ${PROBED_LAPS.toLocaleString('en')} times unchanged is the same on every lap`,
    noticed.has('timers') && "unreferenced timers, and intervals other than a daemon's, stop once every client has returned",
  ].filter(text => text !== false)
  const warnings = [
    !scenario.always && !scenario.finally && 'There is no property, so only errors and stuck clients were looked for',
    scenario.clients.length < 2 && crashes + drops === 0 && !pauses && 'One client with no fault has nobody to race with',
    ...scenario.clients.map(({ name }, client) => !active.has(client) && `${name} never sent a command or called step()`),
    ...(['always', 'finally'] as const).map(
      kind => noticed.has(`${kind} true`) && noticed.has(`${kind} nothing`) && `\`${kind}\` sometimes returned nothing, which counts as true`,
    ),
    noticed.has('waits') && !pauses && scenario.clients.length > 1 && 'Commands took no time, so sleeps and timeouts may be all that keeps the clients apart. Try explore: { pauses: true }',
    noticed.has('horizon') && 'Some runs reach the horizon before they end, and `finally` is not checked in those',
  ].filter(text => text !== false)
  return verdict(runner, { outcome: 'safe', assumptions, warnings }, [
    `Safe in all ${count(states, 'state')}, after ${count(runner.runs, 'run')}, if:`,
    ...assumptions.map(text => `  - ${text}`),
    ...warnings.map(text => `Warning: ${text}.`),
  ])
}

export function broken(runner: Runner, world: World, finding: Finding, timed: boolean): Verdict {
  const { reason, error, path } = finding
  const entries = world.log!.filter(({ kind, client }) => kind !== 'handshake' && client !== world.observer)
  const names = entries.map(({ kind, client, connection }) => {
    if (kind === 'wait' || kind === 'idle' || kind === 'stall') return ''
    const isOfConnection = kind !== 'work' && connection > 0
    return world.nameOf(client) + (isOfConnection ? ` #${connection + 1}` : '')
  })
  const width = Math.max(0, ...names.map(name => name.length))
  const rows = entries.map((entry, index) => {
    const time = `${((entry.time - START_TIME) / 1000).toFixed(3)}s`
    return `${String(index + 1).padStart(4)} ${time.padStart(9)}  ${names[index]!.padEnd(width)}  ${tell(entry)}${entry.site ? `  (${entry.site})` : ''}`
  })
  const [link, schedule] = [linkTo(world, finding), writeSchedule(path, timed && runner.scenario.explore.pauses)]
  return verdict(runner, { outcome: 'broken', reason, link, schedule, ...('error' in finding && { error }) }, [
    `Broken: ${reason}`,
    ...rows,
    `To run only this schedule, add  replay: '${schedule}'`,
    `To see it, open ${link}`,
  ])
}

function tell({ kind, words, reply, label, connection: milliseconds }: Entry): string {
  const command = words ? cut([commandName({ words }), ...words.slice(1)].map(showWord).join(' '), LINE_LENGTH) : ''
  const answer = reply ? cut(showReply(reply.value), LINE_LENGTH) : 'blocks'
  const lines: Record<Entry['kind'], string> = {
    start: 'starts',
    send: `${command}  ->  ${answer}`,
    lose: `${command}  ->  ${answer}, but the connection drops and no reply arrives`,
    drop: `its connection drops${words ? ` before ${command} arrives` : ''}`,
    receive: `receives ${answer}`,
    timeout: 'its blocking command times out',
    gather: 'its next replies will arrive together',
    hangup: 'disconnects',
    wake: 'its timer fires',
    work: `step ${JSON.stringify(label)}`,
    crash: 'crashes',
    wait: `${milliseconds / 1000} s pass`,
    idle: `${milliseconds / 1000} s pass while clients poll`,
    stall: `${milliseconds / 1000} s pass while clients stall`,
    handshake: '',
    setup: '',
  }
  return lines[kind]
}

function showWord(word: string): string {
  const text = cut(Buffer.from(word, 'latin1').toString(), WORD_LENGTH)
  return /^[^\s"\p{C}]+$/u.test(text) ? text : JSON.stringify(text)
}

function showReply(reply: Reply<Uint8Array>): string {
  if (reply === null) return '(nil)'
  if (reply instanceof ReplyError) return `(error) ${reply.message}`
  if (ArrayBuffer.isView(reply)) return JSON.stringify(cut(Buffer.from(reply).toString(), WORD_LENGTH))
  return typeof reply === 'object' ? `[${[...reply].map(showReply).join(', ')}]` : String(reply)
}

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text
}

function count(number: number, thing: string): string {
  return `${number.toLocaleString('en')} ${thing}${number === 1 ? '' : 's'}`
}
