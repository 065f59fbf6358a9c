"""A report as Markdown, for a pull request or a wiki."""

import re

from anygood.rendering.blocks import LEVELS, Block, Document, Flag, Items, Table, Text, visible

# What is markup anywhere, what GitHub would turn into a link, mention or emoji, and what starts a list.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|$~&#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//|[a-z+])|(?<=www)\.|^[-+=](?![\d.])|(?<=\d)[.)](?= )"
)


def escape(text: str) -> str:
    def guard(found: re.Match[str]) -> str:
        in_sentence = found[0] in ".)" and not re.fullmatch(r"\d+|.*www", found.string[: found.start()])
        return found[0] if in_sentence else "\\" + found[0]

    return _MARKUP.sub(guard, visible(text).strip())


def markdown(document: Document) -> str:
    parts = [f"# {LEVELS[document.level]}: {escape(document.subject)}", f"**{escape(document.verdict)}**"]
    opening: list[Block] = [*map(Text, document.summary), *document.flags, Items(document.notes)]
    parts += map(_block, opening)
    for section in document.sections:
        if body := [text for block in section.blocks if (text := _block(block))]:
            parts += [f"## {section.title}", *body]
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Text():
            return escape(block.text)
        case Items():
            title = f"**{block.title}**\n\n" if block.title else ""
            return title + "\n".join(f"- {escape(item)}" for item in block.items)
        case Flag():
            step = f"\n>\n> Next: {escape(block.next_step)}" if block.next_step else ""
            return f"> **{block.kind.capitalize()}:** {escape(block.text)}{step}"
        case Table():
            header, *rows = ([escape(text) for text in row] for row in (block.header, *block.rows))
            rule = [":--" if side == "<" else "--:" for side in block.align]
            return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return ""
