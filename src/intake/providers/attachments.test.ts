import { expect, test } from 'vitest'
import { attachmentsIn as inGitHubHtml } from './github/context.ts'
import { attachmentsIn as inLinearMarkdown } from './linear/context.ts'

test("GitHub's attachments are its images, by their signed addresses, and its uploaded files", () => {
  const signed = 'https://private-user-images.githubusercontent.com/1/2-shot.png?jwt=a&v=1'
  const file = 'https://github.com/user-attachments/files/7/%C4%8Dten%C3%AD.log'
  const html = `
    <p><a href="${signed}"><img src="${signed.replace('&', '&amp;')}" alt="Image"></a></p>
    <table><tr><td><img src="https://camo.githubusercontent.com/ab" data-canonical-src="https://example.com/c.svg"></td></tr></table>
    <p><img class="emoji" src="https://github.githubassets.com/shipit.png"> <code>&lt;img src="x"&gt;</code></p>
    <ul><li><a href="${file}">log</a> <a href="https://example.com/user-attachments/files/8/a.log">no</a></li></ul>
    <a href="https://github.com/acme/app/pull/3/files">no</a> <a name="top"></a>`

  expect(inGitHubHtml(html, 'https://github.com')).toEqual([
    { name: '2-shot.png', url: signed },
    { name: 'c.svg', url: 'https://camo.githubusercontent.com/ab' },
    { name: 'čtení.log', url: file },
  ])
})

test("Linear's attachments are its images and its uploaded files", () => {
  const markdown = String.raw`
    ![](https://example.com/shot.png "A title") [error\_1.log](<https://uploads.linear.app/a/b>)
    \[no link\](https://uploads.linear.app/c) \[escaped](https://uploads.linear.app/d)
    [a page](https://example.com/page) [a lookalike](https://uploads.linear.app.example.com/a)`

  expect(inLinearMarkdown(markdown)).toEqual([
    { name: 'shot.png', url: 'https://example.com/shot.png' },
    { name: 'error_1.log', url: 'https://uploads.linear.app/a/b' },
  ])
})
