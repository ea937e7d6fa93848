import { join, resolve } from 'node:path'

export const ROOT = resolve(import.meta.dirname, '..')
export const DIST = join(ROOT, 'dist')
export const CARGO_TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target')

/** Intermediate files. ./dev keeps them outside the checkout. */
export const BUILD = resolve(ROOT, process.env.REDSTEP_BUILD ?? join(CARGO_TARGET, 'redstep'))

/** A link to the site built last, debug or release: the one that tests and screenshots open. */
export const LAST_SITE = join(BUILD, 'site')
