# Tcllib's uri. It has a splitter for each scheme that it knows, and refuses the others.
package require uri
uri::setQuirkOption NoInitialSlash 0 ;# or no path would have its first slash

set ABILITIES {"capabilities":["join","build","nul"],"traits":["empty-is-absent"]}
set REFUSAL {^(unknown scheme|\{invalid url\}|unable to )}

# Nothing for a scheme that it splits into other parts than a path, such as mailto.
proc components {parts} {
    if {![dict exists $parts path]} return
    set href [uri::join {*}$parts]
    set parts [dict filter $parts value ?*]
    if {[dict exists $parts user]} {dict set parts userinfo [dict get $parts user]}
    if {[dict exists $parts pwd]} {dict append parts userinfo : [dict get $parts pwd]}
    dict merge {path ""} $parts [dict create href $href]
}

proc parse {input} {components [uri::split $input]}

proc resolve {base input} {dict create href [uri::resolve $base $input]}

proc escaped {value {kept ""}} {
    set text ""
    foreach byte [split [encoding convertto utf-8 $value] ""] {
        set is_plain [expr {[string match {[A-Za-z0-9._~]} $byte] || $byte in [list - $kept]}]
        append text [expr {$is_plain ? $byte : [format %%%02X [scan $byte %c]]}]
    }
    return $text
}

# uri::join takes a record of URL text, so a plain value is escaped, and any other must be valid.
proc build {input component value} {
    set parts [uri::split $input]
    if {[dict get $parts scheme] ni {http https} || [dict get $parts host] eq ""} return
    set syntax {scheme {^https?$} host {^([A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\])$} port {^[0-9]{1,5}$} path ^/}
    if {[dict exists $syntax $component] && ![regexp -- [dict get $syntax $component] $value]} return
    switch -- $component {
        scheme - host - port {dict set parts $component $value}
        user - fragment {dict set parts $component [escaped $value]}
        password {dict set parts pwd [escaped $value]}
        path {dict set parts path [escaped $value /]}
        query {dict set parts query k=[escaped $value]}
        default return
    }
    components $parts
}
