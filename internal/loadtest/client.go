// Package loadtest puts a running server under load, and checks every answer that it gives.
package loadtest

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"time"
)

// patience is far more than any answer takes, even under the race detector on a busy machine.
const patience = time.Minute

// client keeps one connection alive. It takes less of the cores that it shares with the server than http.Client would.
type client struct {
	address string
	conn    net.Conn
	reader  *bufio.Reader
	body    bytes.Buffer
}

// post returns a whole HTTP request.
func post(path string, body []byte) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body)
}

func (c *client) write(text []byte) (err error) {
	if c.conn == nil {
		if c.conn, err = net.Dial("tcp", c.address); err != nil {
			return err
		}
		c.reader = bufio.NewReader(c.conn)
	}
	if err = c.conn.SetDeadline(time.Now().Add(patience)); err == nil {
		_, err = c.conn.Write(text)
	}
	return err
}

// read returns a body that lasts until the next call.
func (c *client) read() (status int, body []byte, err error) {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		c.close()
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	c.body.Reset()
	if _, err = c.body.ReadFrom(response.Body); err != nil || response.Close {
		c.close()
	}
	return response.StatusCode, c.body.Bytes(), err
}

func (c *client) exchange(request []byte) (status int, body []byte, err error) {
	if err := c.write(request); err != nil {
		c.close()
		return 0, nil, err
	}
	return c.read()
}

// ask takes any status but 200 for an error.
func (c *client) ask(request []byte) ([]byte, error) {
	status, body, err := c.exchange(request)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("status %d: %s", status, body)
	}
	return body, err
}

func (c *client) close() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
}
