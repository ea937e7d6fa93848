/** `embed.js`: the elements without the engine, so that it stays small. It runs as a module or a plain script. */

import { watchAppearance } from './appearance.ts'
import { ConsoleElement } from './console-element.ts'
import { liveElements, pageLoaded } from './element.ts'
import { watchFences } from './fences.ts'
import { LessonElement } from './lesson-element.ts'
import { ScriptElement } from './script-element.ts'

// A page may include the script twice.
if (!customElements.get('redstep-console')) {
  customElements.define('redstep-console', ConsoleElement)
  customElements.define('redstep-script', ScriptElement)
  customElements.define('redstep-lesson', LessonElement)
  void pageLoaded.then(() => {
    watchFences()
    watchAppearance(() => liveElements.forEach((element) => element.restyle()))
  })
}
