package config_test

import (
	"richex/internal/config"
	"richex/internal/experiment"
)

func init() { config.Shipped = experiment.Catalogue() }
