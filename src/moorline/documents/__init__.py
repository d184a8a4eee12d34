"""Files as text, with the heading and page of each stretch. Nothing here touches the store."""

from moorline.documents.document import Document, Mark, headings
from moorline.documents.folders import files_in
from moorline.documents.reading import read_document

__all__ = ["Document", "Mark", "files_in", "headings", "read_document"]
