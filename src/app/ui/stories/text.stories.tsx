import type { Meta } from '@storybook/react-vite'
import type { ReactNode } from 'react'
import { Code } from '../code.tsx'
import { Disclosure } from '../disclosure.tsx'
import { ExternalLink } from '../external-link.tsx'
import { Facts } from '../facts.tsx'
import { Header, PageBar } from '../header.tsx'
import { Link } from '../link.tsx'
import { Markdown } from '../markdown.tsx'
import { Output } from '../output.tsx'
import { Prose } from '../prose.tsx'
import { Section } from '../section.tsx'
import { Age } from '../time.tsx'

export default { title: 'Text' } satisfies Meta

const TASK = `## The cart is empty

Steps, with **bold**, \`code\` and a [link](https://example.com):

- [x] Add two products
- [ ] Sign in

| Browser | Fails |
| ------- | ----- |
| Safari  | yes   |

> <script>HTML stays text</script>, and an image from elsewhere is only a link: ![screenshot](https://example.com/a.png)`

export function UntrustedMarkdown(): ReactNode {
  return <Markdown text={TASK} />
}

export function HelmsOwnWords(): ReactNode {
  return (
    <>
      <Prose text="Helm is not running. Start it with `helm start`." />
      <ExternalLink href="https://example.com">A link</ExternalLink>
      <Age iso={new Date(Date.now() - 300_000).toISOString()} suffix=" ago" />
    </>
  )
}

export function FoldedOutput(): ReactNode {
  return (
    <Section title="What Helm ran" aside="at 9f31c2a">
      <Disclosure summary="npm test" startsOpen>
        <Output label="Output" text={'\u001b[31mFAIL\u001b[0m cart.test.ts\nexpected 12, got 4'} />
      </Disclosure>
    </Section>
  )
}

export function PageWithFacts(): ReactNode {
  return (
    <>
      <Header facts={<Link to="/ledger">Ledger</Link>} title="Rename the invoice fields" />
      <Facts
        facts={[
          ['Policy', <Code key="policy">risky_edit</Code>],
          ['Folder', '~/code/billing'],
          ['Left out', null],
        ]}
      />
    </>
  )
}

export function BarOfAPage(): ReactNode {
  return <PageBar title="Insights" scope={<span className="text-muted">Last 30 days</span>} />
}
