package backend

import "fmt"

// Rewrite returns a copy of x in which each matrix of rows, edges or entries has been passed through f.
func Rewrite(x Rows, f func(Matrix) Matrix) Rows {
	switch x := x.(type) {
	case Matrix:
		return f(x)
	case *Product:
		c := *x
		c.X = Rewrite(c.X, f)
		return &c
	case *Activation:
		c := *x
		c.X = Rewrite(c.X, f)
		return &c
	case *Gather:
		c := *x
		c.X, c.Edge, c.Weights = Rewrite(c.X, f), f(c.Edge), f(c.Weights)
		return &c
	case *Shift:
		c := *x
		c.X = Rewrite(c.X, f)
		return &c
	case *NormGradient:
		c := *x
		c.X, c.Grad = f(c.X), f(c.Grad)
		return &c
	case *Sum:
		c := new(Sum)
		for _, term := range x.Terms {
			c.Terms = append(c.Terms, Rewrite(term, f))
		}
		return c
	}
	panic(fmt.Sprintf("backend: unknown expression %T", x))
}
