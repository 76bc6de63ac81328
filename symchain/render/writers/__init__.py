"""The formats of a document. Each is a module here, whose `page(blocks)` gives a whole file as text or bytes.

One that sets its mathematics from LaTeX does so with a subclass of `render.markup.Markup`.
"""

ENDINGS = {"text": ["txt"], "markdown": ["md"], "html": ["htm"], "latex": ["tex"], "pdf": []}
"""The formats, each with the file endings that choose it besides its own name."""
