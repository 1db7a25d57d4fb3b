package vetted

import "fmt"

func Label(id string) string {
	return fmt.Sprintf("order %d", id)
}
