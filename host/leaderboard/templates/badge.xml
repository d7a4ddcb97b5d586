{% import "parts.html" as parts %}
{% set label = board.title|board_name ~ ", season " ~ entry.season %}
{% set is_flagged = entry.audit and not entry.audit.passed %}
{% set value = (parts.score(entry) ~ " " ~ board.metric|metric ~ (", flagged" if is_flagged else "")) if entry.public else entry.state %}
{# Each text is fitted to a width that follows from its length, since the viewer chooses the font. #}
{% set left, right = 6 * label|length + 14, 6 * value|length + 18 %}
<svg xmlns="http://www.w3.org/2000/svg" width="{{ left + right }}" height="20" role="img" aria-label="{{ label }}: {{ value }}">
  <title>{{ label }}: {{ value }}</title>
  <clipPath id="round"><rect width="{{ left + right }}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)">
    <rect width="{{ left }}" height="20" fill="#464a53"/>
    <rect x="{{ left }}" width="{{ right }}" height="20" fill="{{ "#8a5300" if is_flagged else "#2d55c8" if entry.public else "#6b707b" }}"/>
  </g>
  <g fill="#fff" font-family="Verdana, DejaVu Sans, sans-serif" font-size="11">
    <text x="7" y="14" textLength="{{ left - 14 }}" lengthAdjust="spacingAndGlyphs">{{ label }}</text>
    <text x="{{ left + 7 }}" y="14" textLength="{{ right - 14 }}" lengthAdjust="spacingAndGlyphs">{{ value }}</text>
  </g>
</svg>
