"""A report as Markdown, for a pull request or a wiki."""

import re

from anygood.rendering.elements import LEVELS, Document, Element, Flag, Items, Text, TextTable
from anygood.rendering.text import visible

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
    parts.append("\n".join(f"- **{each.question}: {each.answer}.** {escape(each.text)}" for each in document.replies))
    opening: list[Element] = [*map(Text, document.summary), *document.flags, Items(document.notes)]
    parts += map(_element, opening)
    for section in document.sections:
        if body := [text for element in section.elements if (text := _element(element))]:
            parts += [f"## {section.title}", *body]
    return "\n\n".join(filter(None, parts)) + "\n"


def _element(element: Element) -> str:
    match element:
        case Text():
            return escape(element.text)
        case Items():
            title = f"**{element.title}**\n\n" if element.title else ""
            return title + "\n".join(f"- {escape(item)}" for item in element.items)
        case Flag():
            step = f"\n>\n> Next: {escape(element.next_step)}" if element.next_step else ""
            label = "Expect" if element.kind == "trait" else element.kind.capitalize()
            return f"> **{label}:** {escape(element.text)}{step}"
        case TextTable():
            header, *rows = ([escape(text) for text in row] for row in (element.header, *element.rows))
            rule = ["--:" if column.numeric else ":--" for column in element.columns]
            return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return ""
