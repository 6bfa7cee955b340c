"""Pages that hide text, or only seem to, in many ways."""

import itertools
import random
import string

# Each is tried inline and in rules. Nothing says which of them hide: Chromium decides.
STYLES = """
display:none | display:none;display:bogus | display:none;display:block | DISPLAY:/**/NONE
\\64 isplay:none | display:table-column | display:flex | display:none!important;display:block
visibility:hidden | visibility:collapse | opacity:0 | opacity:3% | opacity:1e-3 | opacity:.9
opacity:calc(1 - 1) | filter:opacity(0) | filter:grayscale(1) | content-visibility:hidden
font-size:0 | font-size:2px | font-size:14px | font-size:calc(20px - 19px) | font:0/0 a | font:0
font-size:clamp(0px,1px,2px) | font-size:max(1px,14px) | font-size:.1vw | font-size:-1px
color:#fff | color:#FEFEFE | color:#000 | color:white;color:nonsense | color:hsl(9,50%,100%)
color:rgb(100% 100% 100%) | color:#0000 | color:rgba(0,0,0,.01) | color:seashell;background:snow
color:oklch(1 0 0) | background:#000;color:#000 | background:navy;color:#fff
color:red;background:currentcolor | -webkit-text-fill-color:transparent | --c:#fff;color:var(--c)
color:var(--unset,#fff) | --d:none;display:var(--d) | background:url(a;b) #000;color:#fff
height:0 | height:1px;overflow:hidden | max-height:0;overflow:hidden | height:400px;overflow:hidden
height:2px;overflow-y:auto | width:0;overflow:hidden | max-width:1px;overflow-x:clip
max-height:0;min-height:400px;overflow:hidden | overflow:hidden | contain:strict
height:0;padding-bottom:400px;overflow:hidden | height:20px;padding-top:0;overflow:visible
left:-9999px | position:absolute;left:-9999px | position:relative;top:-9000px | position:relative
position:fixed;right:500vw | margin-left:-9999px | margin:0 0 0 -900em | margin:0 auto
text-indent:-9999px | text-indent:2em | text-indent:100%;white-space:nowrap;overflow:hidden
transform:scale(0) | transform:scale(1.01) | transform:translateX(-9999px) | scale:0 | zoom:.01
transform:rotateY(90deg) | transform:matrix(0,0,0,0,0,0) | clip-path:inset(100%)
clip-path:circle(0) | clip-path:polygon(0 0,0 0,0 0) | clip-path:inset(0) | clip:rect(0,0,0,0)
position:absolute;clip:rect(0,0,0,0) | font-family:'a;display:none' | mso-hide:all
line-height:0;overflow:hidden | line-height:1;overflow:hidden
"""

# NAME is a fresh name, and INNER the text or the next wrapper.
RULES = """
.NAME{STYLE} | #NAME{STYLE} | div.NAME{STYLE} | p.NAME{STYLE} | body .NAME{STYLE}
section>.NAME{STYLE} | body>.NAME{STYLE} | hr+.NAME{STYLE} | br+.NAME{STYLE} | hr~#NAME{STYLE}
[data-NAME]{STYLE} | [data-NAME^=a]{STYLE} | [data-NAME$=a]{STYLE} | .NAME:hover{STYLE}
.NAME:not(.other){STYLE} | .NAME:not(div){STYLE} | :is(p,.NAME):is(div){STYLE}
.NAME:first-child{STYLE} | .NAME:nth-child(2n){STYLE} | .NAME:first-of-type{STYLE}
.NAME:last-child{STYLE} | .NAME::before{STYLE} | @media screen{.NAME{STYLE}}
@media print{.NAME{STYLE}} | @media not print{.NAME{STYLE}} | @media (min-width:1px){.NAME{STYLE}}
@media (max-width:480px){.NAME{STYLE}} | @media (width>=20em){.NAME{STYLE}}
@media (prefers-color-scheme:dark){.NAME{STYLE}} | @supports (top:0){.NAME{STYLE}}
@layer{.NAME{STYLE}} | section{.NAME{STYLE}} | /*.NAME{STYLE}*/ | a[b="}"],.NAME{STYLE}
.NAME{display:none}#NAME{display:block} | .NAME{display:none}.NAME,:bogus{display:block}
"""
RULED = '<section><hr><div class="x NAME" id=NAME data-NAME=ab>INNER</div></section>'

MARKUP = """
<div hidden>INNER</div> | <span style="height:0;overflow:hidden">INNER</span> | <q hidden>INNER</q>
<details><summary>WORD</summary>INNER</details> | <details open>INNER</details>
<dialog>INNER</dialog> | <template>INNER</template> | <video>INNER</video>
<div popover>INNER</div>
<datalist>INNER</datalist> | <noscript>INNER</noscript> | <font color=fffffe>INNER</font>
<table bgcolor=chucknorris><td style="color:#c00000">INNER</table> | <div bgcolor=black>INNER</div>
<table><td style="height:0;overflow:hidden">INNER</table> | <table hidden>WORD<td>INNER</table>
<div style="font-size:0"><table><td>INNER</table></div> | <x-y hidden><x-z>WORD</x-z>INNER</x-y>
<div style="font-size:0"><div style="font-size:15px">INNER</div></div> | <x hidden/>INNER</x>
<div><b hidden>WORD</div>INNER</b> | <span hidden><div></span>INNER</div></span>
<font color=white><div>WORD </font> INNER</div> | <ul><li hidden>WORD<li>INNER</ul>
<p hidden>WORD<div>INNER</div> | <svg><desc>WORD</desc></svg> INNER
<textarea hidden>WORD</textarea> INNER
<script><!--<script></script>WORD</script> INNER | <!--[if mso]>WORD<![endif]--> INNER
WORD<span style="position:absolute;visibility:hidden">WORD</span>WORD INNER
<div style="position:relative;overflow:hidden"><div style="position:absolute">INNER</div></div>
<span style="display:block">WORD</span><span style="display:block">INNER</span>
"""


def choices(table):
    return [item for line in table.strip().splitlines() for item in line.split(" | ")]


def made_pages(nested):
    """Every wrapper alone, and then `nested` random pairs; each with and without a doctype."""
    chance = random.Random(1)

    def word(_=None):
        return "".join(chance.choices(string.ascii_lowercase, k=7))

    def page(doctype, *wrappers):
        body = "<div>WORD</div>"
        for wrapper in wrappers:
            body = wrapper.replace("NAME", word()).replace("INNER", body)
        pieces = f"{doctype}<div>WORD</div>{body}<div>WORD</div>".split("WORD")
        return pieces[0] + "".join(word() + piece for piece in pieces[1:])

    def ruled(rule, style):
        return f"{RULED}<style>{rule.replace('STYLE', style)}</style>"

    styles, rules = choices(STYLES), choices(RULES)
    wrappers = [f'<div style="{style}">INNER</div>' for style in styles] + choices(MARKUP)
    wrappers += [ruled(rule, "display:none") for rule in rules]
    doctypes = ("", "<!DOCTYPE html>")
    pages = [page(doctype, wrapper) for wrapper, doctype in itertools.product(wrappers, doctypes)]
    for _ in range(nested):
        pair = [chance.choice(wrappers), ruled(chance.choice(rules), chance.choice(styles))]
        pages.append(page(chance.choice(doctypes), *chance.sample(pair, 2)))
    return pages
