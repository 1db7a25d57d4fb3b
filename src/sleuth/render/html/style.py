"""The style sheet. It must be ASCII, and hold no address: the page's policy allows it by its hash and nothing else."""

STYLE = """
:root {
  color-scheme: light;
  --page: #fff; --panel: #f5f6f8; --rule: #d5d9df; --text: #1b2026; --muted: #4f5864; --accent: #0b57c2;
  --good: #11612c; --good-back: #dcf5e3; --bad: #a3151f; --bad-back: #fde4e4; --warn: #714a00; --warn-back: #fdf0c8;
  --shade-0: #eef1f5; --shade-1: #fff4d1; --shade-2: #ffdfb5; --shade-3: #ffc6c0;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark;
    --page: #111418; --panel: #1a1f26; --rule: #363d47; --text: #e6eaef; --muted: #b0b9c5; --accent: #82b6ff;
    --good: #86e0a0; --good-back: #14331f; --bad: #ffaaa5; --bad-back: #461b1d; --warn: #f0cb6e; --warn-back: #3a2e0e;
    --shade-0: #222932; --shade-1: #352f14; --shade-2: #4d3212; --shade-3: #672222;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 66rem; margin: 0 auto; padding: 2rem 1.5rem; background: var(--page); color: var(--text);
  font: .9375rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: .2rem 0; font-size: 1.5rem; line-height: 1.3; }
h2 { margin: 2.5rem 0 .9rem; padding-bottom: .3rem; border-bottom: 1px solid var(--rule); font-size: 1.2rem; }
h3 { margin: 1.5rem 0 .6rem; font-size: 1rem; }
h2 + h3 { margin-top: 0; }
p, ul, ol, dl, figure { margin: .6rem 0; }
ul, ol { padding-left: 1.4rem; }
dd > ul { margin: 0; padding-left: 1.1rem; }
a { color: var(--accent); }
b { font-weight: 600; }
code, pre { font: .8125rem/1.55 var(--mono); tab-size: 4; unicode-bidi: isolate; }
code { white-space: pre-wrap; }
b code, h3 code { font-weight: 600; }
pre { margin: .3rem 0; padding: .35rem .6rem; border-radius: 4px; background: var(--panel); white-space: pre-wrap; }
.value { display: inline-block; margin: 1px 0; padding: 0 .4rem; border-radius: 4px; background: var(--panel); }
.place { display: inline-block; max-width: 100%; }
.whole { white-space: nowrap; }
.command { border: 1px solid var(--rule); user-select: all; }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 1px; }
.muted, .kind, .reason, .legend, .rank, .when, .axis, dt, figcaption, footer { color: var(--muted); }
footer { margin-top: 3rem; padding-top: .8rem; border-top: 1px solid var(--rule); font-size: .8125rem; }
article + article { margin-top: 4rem; padding-top: 2rem; border-top: 4px solid var(--rule); }

header > p { margin: .2rem 0; }
.kind { font-weight: 600; }
.ladder { display: flex; align-items: center; gap: .5rem; }
.ladder span { display: flex; gap: 3px; }
.ladder i { width: 1.6rem; height: .55rem; border: 1px solid var(--accent); border-radius: 2px; }
.ladder .reached { background: var(--accent); }
.answer {
  margin-top: 1rem; padding: .4rem 1.1rem; border: 1px solid var(--rule); border-left: 4px solid var(--accent);
  border-radius: 6px; background: var(--panel);
}
.answer dl { row-gap: .7rem; }
.answer dt { color: var(--text); font-weight: 600; }
.answer pre { border: 1px solid var(--rule); background: var(--page); }
.sections { display: flex; flex-wrap: wrap; gap: .3rem 1.2rem; margin-top: 1rem; }
.failures { margin-bottom: 2rem; }

dl { display: grid; grid-template-columns: 8.5rem minmax(0, 1fr); gap: .35rem 1rem; align-items: baseline; }
dd { margin: 0; }
.badge {
  display: inline-block; padding: 0 .45rem; border: 1px solid var(--rule); border-radius: 4px;
  background: var(--panel); font-size: .75rem; font-weight: 600; line-height: 1.6; overflow-wrap: break-word;
  max-width: 100%;
}
.badge.good { border-color: transparent; background: var(--good-back); color: var(--good); }
.badge.bad { border-color: transparent; background: var(--bad-back); color: var(--bad); }
.badge.warn { border-color: transparent; background: var(--warn-back); color: var(--warn); }
.rank { display: inline-block; min-width: 1.5rem; padding-right: .4rem; font-variant-numeric: tabular-nums; }
.reason { display: block; font-size: .875rem; }
summary { color: var(--accent); cursor: pointer; }

.card { margin: .6rem 0; padding: 0 .8rem; border: 1px solid var(--rule); border-radius: 6px; }
.card.good { border-color: var(--good); }
.card > .head, .card > details > summary { margin: 0 -.8rem; padding: .55rem .8rem; color: var(--text); }
.card > details > summary { padding-left: 1.9rem; text-indent: -1.1rem; }
.card > details > summary > * { text-indent: 0; }
.card > details > summary:hover { border-radius: 6px; background: var(--panel); }
.scroll { margin: .6rem 0; border: 1px solid var(--rule); border-radius: 4px; overflow-x: auto; }
summary + .scroll, .head + .scroll { margin-top: .2rem; }
.wide, .diff { width: max-content; min-width: 100%; }
.wide summary { padding: .2rem .6rem; background: var(--panel); font-size: .8125rem; outline-offset: -3px; }

table { width: 100%; border-collapse: collapse; }
.listing { font: .8125rem/1.55 var(--mono); white-space: pre; }
.listing th, .listing td { padding: 0 .45rem; font-weight: 400; vertical-align: top; }
.listing th, .listing td.count, .listing td.shade {
  width: 3.4rem; min-width: 3.4rem; color: var(--muted); text-align: right; user-select: none;
}
.listing thead th { padding-block: .2rem; font: .6875rem/1.6 system-ui, sans-serif; }
.listing th.code { width: auto; text-align: left; }
.listing th.code, .source { border-left: 1px solid var(--rule); }
.source code { white-space: pre; }
.key th, .key code { color: var(--text); font-weight: 700; }
.key th { box-shadow: inset 4px 0 var(--text); }
.mark {
  margin-left: 1rem; padding: 0 .4rem; border: 1px solid var(--muted); border-radius: 4px; background: var(--page);
  font: .6875rem system-ui, sans-serif; user-select: none;
}
.shade-0 { background: var(--shade-0); }
.shade-1 { background: var(--shade-1); }
.shade-2 { background: var(--shade-2); }
.shade-3 { background: var(--shade-3); }
.legend { font-size: .8125rem; }
.swatches { display: block; margin-bottom: .2rem; }
.swatch { display: inline-block; padding: 0 .4rem; border-radius: 4px; color: var(--text); }
.diff { margin: 0; padding: .3rem 0; background: none; white-space: pre; }
.diff > * { display: block; padding: 0 .6rem; text-decoration: none; }
ins { background: var(--good-back); }
del { background: var(--bad-back); }

.rows { margin: .4rem 0 .8rem; overflow-wrap: break-word; }
.rows th { color: var(--muted); font-size: .8125rem; font-weight: 400; text-align: left; }
.rows th, .rows td { padding: .35rem 1rem .35rem 0; border-bottom: 1px solid var(--rule); vertical-align: baseline; }
.rows td > div { min-width: 5.5rem; overflow-wrap: anywhere; }
.rows .heading { display: none; }
.tree, .tree ul { margin: 0; padding: 0; list-style: none; }
.tree ul { margin-left: .9rem; }
.tree ul > li { position: relative; padding-left: 1.1rem; }
.tree ul > li::before, .tree ul > li:not(:last-child)::after {
  content: ""; position: absolute; top: -.6rem; left: 0; border-left: 2px solid var(--muted);
}
.tree ul > li::before { width: 1.1rem; height: 1.9rem; border-bottom: 2px solid var(--muted); }
.tree ul > li::after { bottom: 0; }

.timeline { padding: 0; list-style: none; }
.timeline > li { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr); }
.when { padding: .1rem 1rem 0 0; font-size: .8125rem; font-variant-numeric: tabular-nums; text-align: right; }
.what { position: relative; padding: 0 0 .7rem calc(2rem - 2px); border-left: 2px solid var(--rule); }
.timeline > li:last-child > .what { border-left-color: transparent; }
.what::before {
  content: ""; position: absolute; top: .35rem; left: -7px; width: 12px; height: 12px;
  border: 2px solid var(--muted); border-radius: 50%; background: var(--page);
}
.good > .what::before { border-color: var(--good); background: var(--good); }
.bad > .what::before { border-color: var(--bad); background: var(--bad); }
.warn > .what::before { border-color: var(--warn); background: var(--warn); }
.what .timeline > li { display: block; }
.what .when { display: none; }
.what dl { grid-template-columns: 5rem minmax(0, 1fr); row-gap: 0; margin: .2rem 0; }
.run + .run { margin-top: .2rem; }
figure { margin-bottom: 1.2rem; }
svg { display: block; width: 100%; height: 6rem; margin-top: .4rem; border-bottom: 1px solid var(--muted); }
rect { fill: var(--bad); }
.axis { display: flex; justify-content: space-between; gap: 1rem; }
.axis, figcaption { font-size: .8125rem; }

@media screen and (max-width: 40rem) {
  body { padding: 1rem .75rem; }
  h1 { font-size: 1.2rem; }
  dl, .rows, .rows tbody, .rows tr, .timeline > li { display: block; }
  dt { font-size: .8125rem; }
  dd + dt { margin-top: .6rem; }
  .answer { padding: .2rem .7rem; }
  .card .scroll { margin-inline: -.8rem; border-width: 1px 0; border-radius: 0; }
  .listing th, .listing td.shade { width: 2.3rem; min-width: 2.3rem; padding: 0 .2rem; }
  .listing th.fail, .listing th.pass, .listing td.count { width: 1.9rem; min-width: 1.9rem; padding-inline: .2rem; }
  .listing, .listing code { font-size: .75rem; }
  .rows thead, .rows td:empty { display: none; }
  .rows tr { padding: .4rem 0; border-bottom: 1px solid var(--rule); }
  .rows td {
    display: grid; grid-template-columns: 5.8rem minmax(0, 1fr); align-items: baseline; padding: .1rem 0; border: 0;
  }
  .rows .heading { display: block; color: var(--muted); font-size: .8125rem; }
  .when { padding: 0 0 0 1.3rem; text-align: left; }
  .when div { display: inline; margin-right: .5rem; }
  .what { margin-left: 6px; padding-left: calc(1.3rem - 8px); }
  .what::before { top: -1rem; }
  .what .what::before { top: .35rem; }
  .tree ul { margin-left: .3rem; }
}
@media (forced-colors: active) { .ladder .reached { background: CanvasText; forced-color-adjust: none; } }
@media print {
  body { max-width: none; padding: 0; font-size: .8125rem; print-color-adjust: exact; }
  nav.sections { display: none; }
  details::details-content { content-visibility: visible; }
  .scroll { overflow: visible; }
  .wide, .diff { width: auto; }
  .diff, .source, .source code { white-space: pre-wrap; }
  h2, h3, summary { break-after: avoid; }
  summary::marker { color: transparent; }
  tr, figure { break-inside: avoid; }
  pre { break-before: avoid; }
}
"""
