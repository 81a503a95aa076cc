interface Place {
  host: string
  env: { name: string; value?: string }[]
}

const MAX_LINE = 4096

/** A prompt and a few commands that answer from the pod's spec. It touches nothing on this machine. */
export class PretendShell {
  /** As `stty size` prints it: rows, then columns. */
  size = '24 80'
  private line: string[] = []
  private readonly commands: Record<string, (words: string[]) => string> = {
    echo: (words) => words.join(' '),
    env: () => this.place.env.map(({ name, value = '' }) => `${name}=${value}`).join('\n'),
    help: () => `Commands: ${Object.keys(this.commands).join(', ')}, exit`,
    hostname: () => this.place.host,
    ls: () => 'app  bin  dev  etc  proc  tmp',
    pwd: () => '/',
    stty: () => this.size,
  }

  constructor(
    private readonly place: Place,
    private readonly write: (text: string) => void,
    private readonly exit: (code: number) => void,
  ) {
    this.prompt('This is the sandbox’s pretend shell. Type help.')
  }

  type(text: string): void {
    // Arrow keys and their like.
    for (const key of text.replaceAll(/\p{Cc}[[O][\d;]*[A-Z~]/gu, '')) {
      if (key === '\r' || key === '\n') this.enter()
      else if (key === '\x03') this.prompt('^C')
      else if (key === '\x04') this.exit(0)
      else if (key === '\x7f') this.write(this.line.pop() ? '\b \b' : '')
      else if (key >= ' ' && this.line.length < MAX_LINE && this.line.push(key)) this.write(key)
    }
  }

  private enter(): void {
    const [name = '', ...words] = this.line.join('').trim().split(/\s+/)
    if (name === 'exit') return this.exit(Number(words[0]) || 0)
    const answer = Object.hasOwn(this.commands, name) ? this.commands[name]!(words) : name && `sh: ${name}: not found`
    this.prompt(answer && `\n${answer}`)
  }

  private prompt(after: string): void {
    this.line = []
    this.write(`${after}\n${this.place.host}:/$ `.replaceAll('\n', '\r\n'))
  }
}
