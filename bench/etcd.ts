import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { Agent, request } from 'node:https'
import { json } from 'node:stream/consumers'

const encode = (text: string): string => Buffer.from(text, 'latin1').toString('base64')

/** The sandbox's etcd, through its JSON gateway. Values are latin1 text, which keeps every byte. */
export class Etcd {
  private readonly url: string
  private readonly agent: Agent

  constructor(sandboxDir: string) {
    const commands = execFileSync('ps', ['-ww', '-eo', 'args'], { encoding: 'utf8' }).split('\n')
    const command = commands.find((line) => line.includes(sandboxDir) && line.includes('--etcd-servers'))!
    const flag = (name: string): string => new RegExp(`--etcd-${name}=(\\S+)`).exec(command)![1]!
    const [ca, cert, key] = ['cafile', 'certfile', 'keyfile'].map((name) => readFileSync(flag(name)))
    this.url = flag('servers')
    this.agent = new Agent({ keepAlive: true, ca, cert, key })
  }

  async get(key: string): Promise<string> {
    const { kvs } = await this.call<{ kvs: { value: string }[] }>('range', { key: encode(key) })
    return Buffer.from(kvs[0]!.value, 'base64').toString('latin1')
  }

  async put(key: string, value: string): Promise<void> {
    await this.call('put', { key: encode(key), value: encode(value) })
  }

  private call<Reply>(method: string, body: object): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const outgoing = request(`${this.url}/v3/kv/${method}`, { method: 'POST', agent: this.agent }, (reply) => {
        json(reply).then(
          (answer) => (reply.statusCode === 200 ? resolve(answer as Reply) : reject(new Error(JSON.stringify(answer)))),
          reject,
        )
      })
      outgoing.on('error', reject).end(JSON.stringify(body))
    })
  }
}
