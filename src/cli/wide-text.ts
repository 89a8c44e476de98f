// A bundle of its own, since loading it takes a good part of the time that a command may take.
export { default as stringWidth } from 'string-width'
