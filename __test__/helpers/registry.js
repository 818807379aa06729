// An npm registry on loopback that knows no other.
import { once } from 'node:events'
import net from 'node:net'
import path from 'node:path'
import { setTimeout } from 'node:timers/promises'

import { provision } from '../../scripts/tools/index.js'
import { folder } from './sandbox.js'

const HOST = '127.0.0.1'

async function freePort() {
  const server = net.createServer().listen(0, HOST)
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** Starts verdaccio until test `t` ends. Resolves to the text of an `.npmrc` that installs and publishes there. */
export async function startRegistry(t) {
  const address = `${HOST}:${await freePort()}`
  const settings = {
    storage: './storage',
    max_body_size: '500mb',
    web: { enable: false },
    uplinks: {},
    packages: { '**': { access: '$all', publish: '$all' } },
    log: { type: 'stdout', level: 'error' },
  }
  const verdaccio = path.join(provision('verdaccio').bin, 'verdaccio')
  const home = folder({ 'config.yaml': settings })
  const { child, ended } = home.start(verdaccio, ['--config', 'config.yaml', '--listen', address])
  t.after(() => child.kill() && ended)

  const url = `http://${address}/`
  while (!(await fetch(`${url}-/ping`).catch(() => {}))?.ok) {
    const end = await Promise.race([ended, setTimeout(100)])
    if (end) throw new Error(`verdaccio ended: ${end.stdout}${end.stderr}`)
  }
  // npm publishes only with a token, though anyone may publish here.
  return { url, npmrc: `registry=${url}\n//${address}/:_authToken=anyone\n` }
}
