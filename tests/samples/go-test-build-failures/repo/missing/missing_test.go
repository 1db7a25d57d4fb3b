package missing

import (
	"testing"

	"example.com/shop/nowhere"
)

func TestIt(t *testing.T) { nowhere.Go() }
