"""Copies of the course: notebooks or web pages, with or without the solutions."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

WIDGET = "application/vnd.jupyter.widget-view+json"


def _read(chapter: Path, student: bool) -> NotebookNode:
    book = nbformat.read(chapter, 4)
    book.cells = [cell for cell in book.cells if not (student and "solution" in cell.metadata.get("tags", []))]
    return book


def write_notebooks(chapters: list[Path], folder: Path, student: bool) -> int:
    """Returns how many were new. A notebook that is already there is the student's, and is left alone."""
    new = [chapter for chapter in chapters if not (folder / chapter.name).exists()]
    for chapter in new:
        partial = folder / f".{chapter.name}.partial"  # so that an interrupted copy never passes for an edit
        partial.write_bytes(nbformat.writes(_read(chapter, True)).encode() if student else chapter.read_bytes())
        partial.rename(folder / chapter.name)
    return len(new)


def _needs_a_kernel(output: NotebookNode) -> bool:
    """A widget, unless it brings its own picture."""
    kinds = output.get("data", {})
    return WIDGET in kinds and "image/png" not in kinds


def write_html(chapters: list[Path], folder: Path, student: bool) -> None:
    """Each lab appears as its saved picture. The pages load MathJax from the web to set the formulas."""
    from nbconvert import HTMLExporter

    exporter = HTMLExporter()
    exporter.log.setLevel("ERROR")  # or it reports each figure that has no alternative text
    for chapter in chapters:
        book = _read(chapter, student)
        book.cells = [cell for cell in book.cells if "lab-check" not in cell.metadata.get("tags", [])]
        for cell in book.cells:
            if cell.cell_type == "markdown":
                cell.source = re.sub(r"\]\((\w+)\.ipynb", r"](\1.html", cell.source)
            if cell.cell_type == "code":
                cell.outputs = [output for output in cell.outputs if not _needs_a_kernel(output)]
        page, _ = exporter.from_notebook_node(book, {"metadata": {"name": chapter.stem}})
        page = page.replace("No description has been provided for this image", "The figure that the code above draws")
        (folder / f"{chapter.stem}.html").write_text(page, encoding="utf-8")
