/** `embed-course.js`: the built-in lessons, loaded when an element names one. */

/** The build fills this in. */
declare const COURSE: string

export const packed = COURSE
