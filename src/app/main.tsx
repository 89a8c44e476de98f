import { QueryClientProvider } from '@tanstack/react-query'
import { createRoot } from 'react-dom/client'
import { stayConnected } from './daemon/connection.ts'
import { queryClient } from './daemon/query-client.ts'
import { followRelayedEvents } from './daemon/relay.ts'
import { App } from './frame/app.tsx'
import { watchForPads } from './gamepad/pads.ts'
import { applyTheme, followOtherWindows } from './state/preferences.ts'
import { currentRoute } from './state/route.ts'
import './styles.css'

const route = currentRoute()
const poppedOutId = route.page === 'terminal' ? route.id : null

applyTheme()
watchForPads()
// A terminal's own window needs only its socket, and so takes none of the few event streams that a browser can hold.
if (poppedOutId) {
  followOtherWindows()
  followRelayedEvents()
} else {
  void stayConnected()
}

createRoot(document.getElementById('app') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App poppedOutId={poppedOutId} />
  </QueryClientProvider>,
)
