"""One PDF from a frame and its parts."""

import io
import string

import pikepdf


def bind(frame: bytes, *parts: bytes) -> bytes:
    """Each page of the frame takes the ink of a part's page. Its metadata, bookmarks and links stay."""
    book, *sources = (pikepdf.open(io.BytesIO(pdf)) for pdf in (frame, *parts))
    for letter, document in zip(string.ascii_uppercase, [book, *sources], strict=False):
        _retag_fonts(document, letter)
    inked = [page for source in sources for page in source.pages]
    for number, (page, source) in enumerate(zip(book.pages, inked, strict=True)):
        own = book.make_stream(page.Contents.read_bytes(), Subtype=pikepdf.Name.Form, BBox=page.MediaBox)
        own.Resources = page.Resources
        page.Contents, page.Resources = book.copy_foreign(source.Contents), book.copy_foreign(source.Resources)
        page.Resources.XObject[f"/Frame{number}"] = own
        # Text is copied and read aloud in the order of drawing: the contents, on page two, first; a footer last.
        frame_ink = f"q /Frame{number} Do Q "
        before, after = (frame_ink, "") if number == 1 else ("", frame_ink)
        page.contents_add(f"{before}q\n".encode(), prepend=True)
        page.contents_add(f"\nQ {after}".encode())
    file = io.BytesIO()
    book.save(file, deterministic_id=True, fix_metadata_version=False)
    return file.getvalue()


def _retag_fonts(document: pikepdf.Pdf, letter: str) -> None:
    """Each document has its own subset of a font, and some printers take subsets of one name for the same."""
    for _, font in document.pages[0].Resources.Font.items():
        (glyphs,) = font.get("/DescendantFonts", [font])
        if "/FontDescriptor" in glyphs:
            name = pikepdf.Name(f"/{letter}{str(font.BaseFont)[2:]}")
            font.BaseFont = glyphs.BaseFont = glyphs.FontDescriptor.FontName = name
