"""Trees, charts and answers as text, pictures and pages."""

from pcfgc.render.answers import Answer as Answer
from pcfgc.render.answers import Query as Query
from pcfgc.render.records import record as record
