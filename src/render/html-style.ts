export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --quiet: #59636e; --line: #c9d1d9; --panel: #f3f5f7;
  --bad: #c0202c; --good: #18733a; --warn: #8a5a00; --ask: #0a5cc2; --mark: #ffd9dc; --lanes: 4rem 3fr 2fr; }
@media (prefers-color-scheme: dark) { :root { --page: #12161c; --ink: #e4e9ef; --quiet: #9aa5b1; --line: #3d4651;
  --panel: #1d232c; --bad: #ff8088; --good: #58c97c; --warn: #e6b450; --ask: #74b3ff; --mark: #67232a; } }
* { box-sizing: border-box; }
body { max-width: 62rem; margin: 0 auto; padding: 1rem; background: var(--page); color: var(--ink);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
article { margin-bottom: 3rem; }
h1 { margin: .4rem 0; font-size: 1.45rem; line-height: 1.25; }
h2 { margin-top: 2rem; font-size: 1.1rem; }
h2 a { margin-left: .6rem; color: var(--bad); font-size: .85rem; font-weight: 400; }
pre, code, time, .row { font: .82rem/1.45 ui-monospace, monospace; }
pre { margin: .2rem 0; padding: .6rem .8rem; border-radius: 6px; background: var(--panel); white-space: pre-wrap; }
mark { background: var(--mark); color: inherit; text-decoration: underline wavy var(--bad); }
figure { margin: .7rem 0; }
figcaption, .quiet, small, time { color: var(--quiet); font-size: .82rem; }
dl { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr); gap: .4rem 1rem; }
dt { font-weight: 600; }
dd { margin: 0; }
.verdict { display: inline-block; margin: 0; padding: .1rem .7rem; border-radius: 1rem; background: var(--bad);
  color: var(--page); font-weight: 600; }
.good .verdict { background: var(--good); }
.lanes, .row { display: grid; grid-template-columns: var(--lanes); }
.lanes { position: sticky; top: 0; z-index: 1; padding: .3rem 0; border-bottom: 1px solid var(--line);
  background: var(--page); font-size: .85rem; }
.lanes > span { color: var(--quiet); }
.lanes b { display: flex; justify-content: space-between; }
.lanes b + b { padding-left: 1rem; }
.group { content-visibility: auto; contain-intrinsic-size: auto 3400px; }
.row { scroll-margin-top: 6rem; }
.row::before { content: ''; grid-area: 1 / 2; border: solid var(--line); border-width: 0 2px; }
.row time { grid-area: 1 / 1; padding-top: .3rem; }
.row p { grid-area: 1 / 2; position: relative; min-width: 0; margin: .25rem 2px .45rem; padding: 0 .8rem .15rem;
  border-bottom: 2px solid var(--wire); text-align: center; }
.row p::after { content: ''; position: absolute; bottom: -6px; left: -5px; border: 5px solid transparent;
  border-right: 9px solid var(--wire); }
.row b { color: var(--wire); }
.row code { display: block; }
.to-client { --wire: var(--good); }
.to-server { --wire: var(--ask); }
.to-server p::after { left: auto; right: -5px; transform: scaleX(-1); }
.stray, .repaired { --wire: var(--warn); }
.stray p { border-bottom-style: dotted; }
.lost { --wire: var(--bad); background: var(--panel); }
.lost p { border-image: linear-gradient(to right, transparent 45%, var(--wire) 45%) 1; padding-bottom: .6rem; }
.lost p::after { content: '✕'; bottom: -.8rem; left: calc(45% - 1rem); border: 0; color: var(--bad);
  font: 700 1.3rem/1.5rem system-ui, sans-serif; }
.note p, .stderr p { border: 0; color: var(--quiet); }
.note p::after, .stderr p::after { content: none; }
.stderr p { grid-area: 1 / 3; margin: 0; padding: .05rem 0 .05rem 1rem; text-align: left; white-space: pre-wrap; }
@media (max-width: 40rem) { :root { --lanes: 3.2rem 2fr 1fr; } dl { display: block; } dd { margin-bottom: .6rem; }
  .row, .row time, .row code, .row small { font-size: .72rem; } .stderr p, .lanes b + b { padding-left: .5rem; } }
`;
