"""A folder of the user's documents as a source, and its stored index."""

from aurora_cot.documents import read_document
from aurora_cot.knowledge.documents.folder import Folder
from aurora_cot.knowledge.documents.listing import folder_digest

__all__ = ["Folder", "folder_digest", "read_document"]
