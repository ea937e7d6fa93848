// Installs the documentation tools into the cache, and builds each one's site by the manual's recipe.
import { execFile } from 'node:child_process'
import { hash } from 'node:crypto'
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { ROOT } from '../../tools/paths.ts'

const CACHE = process.env.REDSTEP_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'redstep')
const MANIFESTS = ['package.json', 'package-lock.json', 'pixi.toml']
const read = path => readFileSync(join(import.meta.dirname, path), 'utf8')
const digest = value => hash('sha256', JSON.stringify(value)).slice(0, 12)
const TOOLS = join(CACHE, `sites-${digest(MANIFESTS.map(read))}`)

/** The block of the manual whose first line is a comment that names this file. */
function recipe(file) {
  const blocks = readFileSync(join(ROOT, 'docs/embedding.md'), 'utf8').split(/^```.*\n/m)
  const block = blocks.find(text => /^(#|\/\/) (.*)\n/.exec(text)?.[2] === file)
  if (!block) throw new Error(`docs/embedding.md has no recipe for ${file}`)
  return block
}

const pages = folder => ({ [`${folder}index.md`]: read('pages/index.md'), [`${folder}next.md`]: read('pages/next.md') })

const SITES = {
  'MkDocs Material': {
    files: () => ({
      ...pages('docs/'),
      'docs/next.md': read('pages/next.md') + read('pages/admonition.md'),
      'mkdocs.yml': `${read('mkdocs.yml')}\n${recipe('mkdocs.yml')}`,
    }),
    command: ['.pixi/envs/default/bin/mkdocs', 'build', '--strict', '--site-dir', 'out'],
  },
  VitePress: {
    files: () => ({ ...pages(''), '.vitepress/config.mjs': recipe('.vitepress/config.mjs') }),
    command: ['node_modules/.bin/vitepress', 'build', '--outDir', 'out'],
  },
  Docusaurus: {
    files: () => ({
      ...pages('docs/'),
      'package.json': '{}',
      'recipe.mjs': recipe('docusaurus.config.js'),
      'docusaurus.config.mjs': read('docusaurus.config.mjs'),
    }),
    command: ['node_modules/.bin/docusaurus', 'build', '--no-minify', '--out-dir', 'out'],
  },
}

async function run(cwd, program, ...args) {
  // The outer pixi's variables would make this one install Redstep's toolchain.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('PIXI_'))
  const PATH = [process.env.PATH, join(CACHE, 'pixi/bin')].join(delimiter)
  await promisify(execFile)(program, args, { cwd, env: { ...Object.fromEntries(inherited), PATH } }).catch(error => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
}

/** Does `work` in a fresh `directory`, unless an earlier run got through it. */
async function cached(directory, work) {
  if (existsSync(join(directory, '.done'))) return
  rmSync(directory, { recursive: true, force: true })
  mkdirSync(directory, { recursive: true })
  await work()
  writeFileSync(join(directory, '.done'), '')
}

let installed
function install() {
  return (installed ??= cached(TOOLS, async () => {
    for (const name of MANIFESTS) cpSync(join(import.meta.dirname, name), join(TOOLS, name))
    await Promise.all([run(TOOLS, 'npm', 'ci', '--no-audit', '--no-fund'), run(TOOLS, 'pixi', 'install')])
  }))
}

/** The folder of the built site. It holds nothing of Redstep, so it lasts until its own sources change. */
export async function builtSite(name) {
  await install()
  const { files, command } = SITES[name]
  const directory = join(TOOLS, `site-${digest([files(), command])}`)
  await cached(directory, async () => {
    for (const [path, text] of Object.entries(files())) {
      mkdirSync(dirname(join(directory, path)), { recursive: true })
      writeFileSync(join(directory, path), text)
    }
    await run(directory, join(TOOLS, command[0]), ...command.slice(1))
  })
  return join(directory, 'out')
}
