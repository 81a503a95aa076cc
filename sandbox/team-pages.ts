// The pages of the sandbox's identity provider.

export interface Account {
  title: string
  about: string
  groups: string[]
  tokenSeconds?: number
}

const STYLE = `
  :root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
  body { margin: 0; min-height: 100dvh; display: grid; place-items: center; background: light-dark(#fafafa, #0c0c0e) }
  main { box-sizing: border-box; width: min(100%, 26rem); padding: 1.5rem }
  h1 { margin: 0; font-size: 1.25rem }
  p, small { color: light-dark(#55555e, #a6a6b0); font-size: inherit }
  button { display: grid; width: 100%; margin-top: .5rem; padding: .75rem 1rem; font: inherit; text-align: left;
    border: 1px solid light-dark(#dedee3, #2c2c33); border-radius: .5rem; background: light-dark(#fff, #151518); cursor: pointer }
  button:hover { border-color: light-dark(#55555e, #a6a6b0) }`

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

function page(title: string, body: string): string {
  return `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title><link rel="icon" href="data:,"><style>${STYLE}</style><main><h1>${title}</h1>${body}</main>`
}

export function choicePage(accounts: Map<string, Account>): string {
  const buttons = [...accounts].map(
    ([name, { title, about }]) =>
      `<button name="account" value="${escaped(name)}"><b>${escaped(title)}</b> <small>${escaped(about)}</small></button>`,
  )
  const lead = "This is the sandbox's identity provider. Kubernetes RBAC decides what each role may do."
  return page('Choose a role', `<p>${lead}</p><form method="post">${buttons.join('')}</form>`)
}

export function failurePage(why: string, publicUrl: string): string {
  return page('Not signed in', `<p>${escaped(why)}</p><a href="${escaped(publicUrl)}">Start again</a>`)
}
