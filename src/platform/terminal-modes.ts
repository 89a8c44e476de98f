export const CSI = '\x1b['

/** Undoes whatever a program may have set, short of a full reset, which would cost the user's scrollback. */
export const PLAIN_MODES = [
  ...[1, 9, 45, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2026, 2031].map(
    (mode) => `${CSI}?${mode}l`,
  ),
  // Resetting the origin and the scroll region moves the cursor.
  `\x1b7${CSI}?6l${CSI}r\x1b8`,
  `${CSI}?7h${CSI}?25h${CSI}4l${CSI}0 q${CSI}m\x1b>\x1b(B\x0f`,
  // The keyboard protocols of kitty and xterm.
  `${CSI}<99u${CSI}>4m`,
].join('')
