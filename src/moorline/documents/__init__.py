"""Files as text, with the heading and page of each stretch. Nothing here touches the store."""

from moorline.documents.document import Document, Mark, headings
from moorline.documents.folders import Selection
from moorline.documents.reading import read_document

__all__ = ["Document", "Mark", "Selection", "headings", "read_document"]
