// Uses the crates as an outsider would: from a git repository, outside this checkout and its Cargo settings.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { ROOT } from '../../tools/paths.ts'

const scratch = mkdtempSync(join(tmpdir(), 'redstep-crates-'))
after(() => rmSync(scratch, { recursive: true }))

function run(cwd, program, args, input) {
  return execFileSync(program, args, { cwd, input, encoding: 'utf8', stdio: 'pipe' })
}

// A repository of the files as they are now, committed or not.
const repository = join(scratch, 'redstep')
run(scratch, 'git', ['init', repository])
run(ROOT, 'git', ['--git-dir', join(repository, '.git'), '--work-tree', ROOT, 'add', '--all'])
run(repository, 'git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--no-gpg-sign', '-m', 'Snapshot'])

test('the example of docs/rust.md runs with core as a git dependency', () => {
  const page = readFileSync(join(ROOT, 'docs/rust.md'), 'utf8')
  const block = language => page.match(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's'))[1]
  const project = join(scratch, 'user')
  mkdirSync(join(project, 'src'), { recursive: true })
  // With the same versions and profile, Cargo reuses the dependencies that the other tests built.
  cpSync(join(ROOT, 'Cargo.lock'), join(project, 'Cargo.lock'))
  const profile = readFileSync(join(ROOT, 'Cargo.toml'), 'utf8').match(/\[profile\.dev\].*?(?=\[profile\.release\])/s)[0]
  const dependencies = block('toml').replace('REPOSITORY', `file://${repository}`)
  writeFileSync(join(project, 'Cargo.toml'), `[package]\nname = "user"\nedition = "2024"\n${dependencies}${profile}`)
  writeFileSync(join(project, 'src/main.rs'), block('rust'))
  assert.equal(run(project, 'cargo', ['run']), 'Bulk("hello")\nNil\n')
})

test('cargo install --git gives a working redstep program', () => {
  // Its own directory, so that the program does not replace the one that the native tests run.
  const target = ['--target-dir', join(process.env.CARGO_TARGET_DIR, 'installed')]
  run(scratch, 'cargo', ['install', '--locked', '--git', `file://${repository}`, 'redstep-cli', '--debug', '--root', scratch, ...target])
  assert.equal(run(scratch, join(scratch, 'bin/redstep'), [], 'EVAL "return 6 * 7" 0\n'), '(integer) 42\n')
})
