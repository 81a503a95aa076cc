import type { IncomingMessage } from 'node:http'
import type { Duplex } from 'node:stream'
import { WebSocketServer } from 'ws'
import { keyOf } from '@/sandbox/kube/mirror'
import type { Runs } from './pod-run'
import { PretendShell } from './pretend-shell'

const PROTOCOL = 'v4.channel.k8s.io'
const [INPUT, OUTPUT, STATUS, SIZE] = [0, 1, 3, 4]
const SHELLS = ['sh', 'bash', 'ash']
const handshakes = new WebSocketServer({ noServer: true, handleProtocols: () => PROTOCOL })

/** Answers `/exec/NAMESPACE/POD/CONTAINER`, to which the API server forwards `pods/exec`. No program is ever run. */
export function serveExec(runs: Runs, request: IncomingMessage, socket: Duplex, head: Buffer): void {
  const { pathname, searchParams } = new URL(request.url!, 'https://localhost')
  const [, route, namespace, name, container] = pathname.split('/')
  const pod = [...runs.values()].find((run) => keyOf(run.pod) === `${namespace}/${name}`)?.pod
  const { containers = [], initContainers = [], ephemeralContainers = [] } = pod?.spec ?? {}
  const spec = [...containers, ...initContainers, ...ephemeralContainers].find((one) => one.name === container)
  if (route !== 'exec' || !pod || !spec) return void socket.end('HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n')

  handshakes.handleUpgrade(request, socket, head, (client) => {
    const send = (channel: number, text: string): void =>
      client.send(Buffer.concat([Buffer.of(channel), Buffer.from(text)]))
    function end(message?: string): void {
      send(STATUS, JSON.stringify(message ? { status: 'Failure', message } : { status: 'Success' }))
      client.close()
    }
    client.on('error', () => client.terminate())
    const program = searchParams.get('command') ?? ''
    if (spec.image?.includes('distroless') || !SHELLS.includes(program.replace(/^.*\//, '')))
      return end(`OCI runtime exec failed: exec: "${program}": executable file not found in $PATH: unknown`)
    const shell = new PretendShell(
      { host: name!, env: spec.env ?? [] },
      (text) => send(OUTPUT, text),
      (code) => end(code ? `command terminated with non-zero exit code: exit code ${code}` : undefined),
    )
    client.on('message', (frame: Buffer) => {
      if (frame[0] === INPUT) shell.type(frame.toString('utf8', 1))
      if (frame[0] === SIZE) shell.size = frame.toString('utf8', 1).match(/\d+/g)?.toReversed().join(' ') ?? shell.size
    })
  })
}
