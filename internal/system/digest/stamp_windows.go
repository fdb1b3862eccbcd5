package digest

func statusChange(string) int64 { return 0 }
