package cart

import (
	"fmt"
	"testing"
)

func TestSlug(t *testing.T) {
	for _, name := range []string{"mug", "tea pot"} {
		name := name
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Logf("checking %s", name)
			if got := Slug(name); got != name {
				t.Errorf("Slug(%q):\ngot:  %s\nwant: %s", name, got, name)
			}
		})
	}
}

func TestSkipped(t *testing.T) { t.Skip("not today") }

func ExampleSlug() {
	fmt.Println(Slug("mug"))
	// Output: mug
}
