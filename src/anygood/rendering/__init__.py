"""The views of a result: terminal, Markdown, HTML and figures. Nothing here computes a statistic."""
