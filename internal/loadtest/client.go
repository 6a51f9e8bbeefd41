// Package loadtest puts a running server under load, and checks every answer that it gives.
package loadtest

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// patience is far more than any answer takes, even under the race detector on a busy machine.
const patience = time.Minute

// Client keeps one connection alive. It takes less of the cores that it shares with the server than http.Client would.
type Client struct {
	Address string
	conn    net.Conn
	reader  *bufio.Reader
	body    bytes.Buffer
}

// Post returns a whole HTTP request. Each further header ends in CRLF.
func Post(path string, body []byte, headers ...string) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s", path, strings.Join(headers, ""), len(body), body)
}

func (c *Client) write(text []byte) (err error) {
	if c.conn == nil {
		if c.conn, err = net.Dial("tcp", c.Address); err != nil {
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
func (c *Client) read() (status int, body []byte, err error) {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		c.Close()
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	c.body.Reset()
	if _, err = c.body.ReadFrom(response.Body); err != nil || response.Close {
		c.Close()
	}
	return response.StatusCode, c.body.Bytes(), err
}

func (c *Client) exchange(request []byte) (status int, body []byte, err error) {
	if err := c.write(request); err != nil {
		c.Close()
		return 0, nil, err
	}
	return c.read()
}

// Ask takes any status but 200 for an error. The body lasts until the next call.
func (c *Client) Ask(request []byte) ([]byte, error) {
	status, body, err := c.exchange(request)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("status %d: %s", status, body)
	}
	return body, err
}

// Close ends the connection. The next request opens another.
func (c *Client) Close() {
	if c.conn != nil {
		_ = c.conn.Close()
		c.conn = nil
	}
}
