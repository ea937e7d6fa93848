/** The oldest browsers that the site is compiled for and checked against. `docs/playground.md` states them. */
export const OLDEST_BROWSERS = { chrome: '111', firefox: '121', safari: '16.4' }
