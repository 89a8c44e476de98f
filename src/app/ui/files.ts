import { type DOMAttributes, type DragEvent, useState } from 'react'

interface FileDrop {
  isDragging: boolean
  props: DOMAttributes<HTMLElement>
}

/** Makes an element take dropped files. With no `onFiles` it only keeps the browser from opening them. */
export function useFileDrop(onFiles: ((files: File[]) => void) | undefined): FileDrop {
  const [isDragging, setDragging] = useState(false)
  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer.types.includes('Files')) return
    event.preventDefault()
    if (!onFiles) return
    setDragging(event.type === 'dragover')
    if (event.type === 'drop') onFiles([...event.dataTransfer.files])
  }
  return { isDragging, props: { onDragOver: onDrag, onDragLeave: onDrag, onDrop: onDrag } }
}

export function readBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result).replace(/^data:[^,]*,?/, ''))
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(file)
  })
}
