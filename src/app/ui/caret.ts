export function focusAtEnd(box: HTMLTextAreaElement | null): void {
  if (!box) return
  box.focus()
  box.setSelectionRange(box.value.length, box.value.length)
  box.scrollTop = box.scrollHeight
}
