"""SRT and WebVTT. A sentence is translated whole, and divided again among the cues that held it.

`srt` and `webvtt` find the cues, `styled` reads and writes their markup, `speech` finds the sentences,
`breaks` chooses where to divide a translation, and `captions` makes units of all that.
"""
