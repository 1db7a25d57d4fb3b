package prices

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func check(t *testing.T, got int) {
	assert.Equal(t, 120, got, "with tax")
}

func TestGross(t *testing.T) {
	t.Log("starting")
	check(t, 100)
	require.NoError(t, assert.AnError)
}
