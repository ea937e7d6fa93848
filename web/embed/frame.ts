/** `frame.html`: one element, described by the address's query, for sites that allow an iframe but no script. */

const query = new URLSearchParams(location.search)
const lesson = query.get('lesson')
const element = document.createElement(lesson === null ? 'redstep-console' : 'redstep-lesson')
element.textContent = query.get('commands')
if (lesson !== null) element.setAttribute('name', lesson)
// `src` is not among these, so a stranger's address cannot make the frame fetch anything.
for (const name of ['variant', 'lang', 'theme']) {
  const value = query.get(name)
  if (value !== null) element.setAttribute(name, value)
}
document.documentElement.lang = query.get('lang') ?? navigator.language
document.body.style.margin = '0'
document.body.append(element)

// The embedding page's origin is unknown, and progress is no secret.
for (const type of ['redstep-ready', 'redstep-progress', 'redstep-solved', 'redstep-error']) {
  element.addEventListener(type, (event) => parent.postMessage({ type, detail: (event as CustomEvent<unknown>).detail }, '*'))
}

export {}
