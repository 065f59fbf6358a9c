"""A report as Markdown, for a pull request or a wiki."""

import re

from anygood.rendering.elements import (
    KINDS,
    LEVELS,
    QUESTIONS,
    Brief,
    Document,
    Element,
    Flag,
    Items,
    ModelPart,
    Text,
    TextTable,
)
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
    parts = _brief(document.brief, "#")
    for part in document.in_order:
        if isinstance(part, ModelPart):
            parts += _brief(part.brief, "##")
            parts += [text for chapter in part.chapters for text in map(_element, chapter.elements)]
            continue
        parts += [f"## {part.title}", *map(_element, part.elements)]
        for section in part.sections:
            if any(body := [_element(element) for element in section.elements]):
                parts += [f"### {section.title}", *body]
    return "\n\n".join(filter(None, parts)) + "\n"


def _brief(brief: Brief, heading: str) -> list[str]:
    lines = [
        f"- **{QUESTIONS[each.question]} {each.answer.capitalize()}.** {escape(each.text)}" for each in brief.answers
    ]
    lines += [f"- **{escape(f'{each.label}: {each.value}')}** {escape(each.detail)}" for each in brief.tiles]
    lines += [f"- **Expect:** {escape(text)}" for text in brief.expect]
    step = " ".join(filter(None, [brief.step, brief.command]))
    return [
        f"{heading} {LEVELS[brief.level]}: {escape(brief.subject)}",
        f"**{escape(brief.headline)}** {escape(brief.lead or '')}".strip(),
        "\n".join(lines),
        f"**Next:** {escape(step)}" if brief.step else "",
        *map(_element, brief.gates),
    ]


def _element(element: Element) -> str:
    match element:
        case Text():
            return escape(element.text)
        case Items():
            return "\n".join(f"- {escape(item)}" for item in element.items)
        case Flag():
            step = f"\n>\n> Next: {escape(element.next_step)}" if element.next_step else ""
            label = KINDS[element.kind] + (f", {escape(element.title.lower())}" if element.title else "")
            terms = f"\n>\n> {escape(element.terms)}" if element.terms else ""
            return f"> **{label}:** {escape(element.text)}{step}{terms}"
        case TextTable():
            header, *rows = ([escape(text) for text in row] for row in (element.header, *element.rows))
            rule = ["--:" if column.numeric else ":--" for column in element.columns]
            return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return ""
