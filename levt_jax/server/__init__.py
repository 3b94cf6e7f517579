"""`levt serve`: DeepL's and LibreTranslate's APIs, routes of our own, and a page for translators.

A request passes `guard` and `admission`, and is answered in `routes/`. Those translate through `directions`,
and keep what must last in `glossaries` and `jobs`.
"""
