proc quote {text} {
    if {![regexp {[^ !#-\[\]-~]} $text]} {return "\"$text\""}
    binary scan [encoding convertto unicode $text] tu* units
    foreach unit $units {
        if {$unit == 34 || $unit == 92} {append json \\}
        append json [format [expr {$unit < 32 || $unit > 126 ? "\\u%04x" : "%c"}] $unit]
    }
    return "\"$json\""
}

# The JSON fields of a reading, and then its href if it has one.
proc attempt {args} {
    if {[catch $args parts]} {
        set outcome [expr {[regexp $::REFUSAL $parts] ? "reject" : "crash"}]
        return [list "\"outcome\":\"$outcome\",\"error\":[quote "error: $parts"]"]
    }
    if {![dict size $parts]} {return [list {"outcome":"abstain","error":"its API has no such operation"}]}
    set json {"outcome":"ok"}
    foreach name {scheme userinfo host port path query fragment href} {
        append json ",\"$name\":" [expr {[dict exists $parts $name] ? [quote [dict get $parts $name]] : "null"}]
    }
    list $json [dict get $parts href]
}

# A case has an input, and may have a base, or a component and the value to give it.
proc reading {case} {
    dict with case {}
    if {[info exists component]} {
        set own [attempt build $input $component $value]
    } elseif {[info exists base]} {
        set own [attempt resolve $base $input]
    } else {
        set own [lrange [attempt parse $input] 0 0]
    }
    lassign $own json href
    if {[llength $own] == 1} {return "{$json}"}
    return "{[lindex [attempt parse $href] 0],\"built\":{$json}}"
}

# The protocol loop.
proc cases {request} {
    set cases {}
    # With these spelled as \uXXXX, a quote can only start or end a string.
    foreach {before text} [split [string map {\\\\ \\u005c \\\" \\u0022} $request] \"] {
        if {[string trim $before] ne ":"} {
            set key $text
            continue
        }
        if {$key eq "input"} {lappend cases {}}
        # JSON's escapes are among Tcl's, and only escapes are substituted.
        lset cases end [list {*}[lindex $cases end] $key [subst -nocommands -novariables $text]]
    }
    return $cases
}

fconfigure stdin -translation binary -buffersize 65536
fconfigure stdout -translation binary -buffering full -buffersize 65536
puts "{\"protocol\":1,$ABILITIES,\"name\":[quote [lindex $argv 0]],\"version\":[quote [lindex $argv 1]]}"
while {[flush stdout; gets stdin request] >= 0} {
    regexp {[0-9]+} $request seq
    puts "{\"seq\":$seq,\"readings\":\[[join [lmap case [cases $request] {reading $case}] ,]\]}"
}
