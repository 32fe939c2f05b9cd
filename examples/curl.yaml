# The options of curl_easy_setopt (curl/curl).
#   ptorefactor --rules curl.yaml check
#   ptorefactor --rules curl.yaml add CURLOPT_PING_MS --like CURLOPT_TIMEOUT_MS
format: 1

names:
  from: [options]
  prefix: CURLOPT_

surfaces:
  options:
    title: curl.h
    files: [include/curl/curl.h]
    pattern: '^ +CURLOPT(?:DEPRECATED)?\((?P<name>CURLOPT_\w+),\s*\w+,\s*(?P<number>\d+)[^)]*\)'
    comments: c
    role: definition
    append: true
    unique: [number]
  aliases:
    title: the old names in curl.h
    files: [include/curl/curl.h]
    pattern: '^#define (?P<name>CURLOPT_\w+) .*'
  pages:
    title: the manual pages
    files: ['docs/libcurl/opts/CURLOPT_*.md']
    read: path
  makefile:
    title: the list of manual pages
    files: [docs/libcurl/opts/Makefile.inc]
    pattern: '^ +(?P<name>CURLOPT_\w+)\.3'
    fill: true
  versions:
    title: symbols-in-versions
    files: [docs/libcurl/symbols-in-versions]
    pattern: '^(?P<name>CURLOPT_\w+) .*'
  index:
    title: the index in curl_easy_setopt.md
    files: [docs/libcurl/curl_easy_setopt.md]
    pattern: '^## (?P<name>CURLOPT_\w+)\n+(?:.+\n)+'
  table:
    title: the table in easyoptions.c
    files: [lib/easyoptions.c]
    pattern: '\{ "\w+",\s*(?P<name>CURLOPT_\w+),\s*CURLOT_\w+,\s*0 \}'
  os400:
    title: the OS/400 binding
    files: [projects/OS400/curl.inc.in]
    pattern: '^ +d +(?P<name>CURLOPT_\w+)(?:\.\.\.\n.*| .*)'

relations:
  - {rule: page-missing, each: [options], in: [pages]}
  - {rule: makefile-missing, each: [pages], in: [makefile]}
  - {rule: version-missing, each: [options, aliases], in: [versions], except: ['*_OBSOLETE*']}
  - {rule: index-missing, each: [options], in: [index]}
  - {rule: table-missing, each: [options], in: [table]}
  - {rule: os400-missing, each: [options], in: [os400]}
  - {rule: option-unknown, each: [pages, makefile, index, table, os400], in: [options, aliases], at: source}
  - {rule: option-duplicate, unique: [options, makefile, versions, index, table, os400]}
