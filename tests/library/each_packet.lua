rule "each_packet" { on = "packet" }
