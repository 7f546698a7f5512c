# A Selvage trust file. Exchange it out of band, and compare the hash that
# `selvage trust show` prints.
version: 2
channel: mychannel
genesis: "375ce1fd8bf42b851c1ae6e91372532340e9ec4d8e7e2dd01db2471228876f16"
registry: selvage-registry
rollup_deadline_blocks: 50

# What must be sealed. A rule may also have to_block, msp_ids, algorithms and exempt.
rules:
  - chaincode: asset
    from_block: 1
    to_block: 900
    msp_ids: [Org1MSP]
    algorithms: [ml-dsa-65, ml-dsa-87]
    exempt:
      - msp_id: Org1MSP
        subject: CN=batch,OU=client

# Whose keys count. To replace a root, give it a to_block and add the new one.
roots:
  - msp_id: Org1MSP
    from_block: 0
    to_block: 800
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehAAe74IjhFzontpe/HpKukOVkSsJnCbnL7awH
      kfxqgZejpzI9zeZ8/aba2Pydoyb6ypdK2Y8ZQWhPBMD+wYPHUh7L6Wnc9inJUAXu
      18vSggsaixPLXvHTuUc7HYwJAIRQsqHfCOtMdRmADUIDB0iU5by+lzhwbcBcdkWJ
      o6zr68TILO09p2FyTsGkNioSHgYknCaifBeFQ4n1IMx/ltn7/RxOnw7x+iaL9Daz
      9S9ZIaEw9eoypUbhcY83FvCyIbdcAjLtlCAV1cTT7d35Xca1k/jptgc0eZWswnWX
      DhqLFdUj+xbKYrsbfy6lvHj4Hrc53+WxMRjs0y0JNeylJvYWgAlGj0k8AvQdO4xo
      YNga3AYItmg2BlhqsWdLEq3UA7d8yNQoUIuf8ae1S3TsioAr4MW515AffetEImUT
      wfCCbQU21G/BUgkQB/NL3LDLbbGixyrKPZN8WRRaKNDmOWQoFqrVK0YmlrwqobMW
      ZZ96J+rqZbMuOqd0Xxx5pZwW0sNQ79xHh/11DvzEgmiy4vV8I+hecpxja9AKZvu6
      ZJImCCafOvA5zAu3SCCVHGC1zTr5emV7sdETzsfylQBMY9HcfUF+4apty1NiPcrQ
      pJOKDJqQ18/DvXJOW4zMK95l8xabUlrxQVKDWJjRb1qd6dx/7RbzS/uKMa2remfi
      rx+rzIHrwQpyOJMLtYGbHDMiAOUtjJNWsrlcZ6oxS+0kLvvS3cR/S8bIGzktf29O
      M8LK1UdlfUDlBMkwSsTBqaDLbHmOOh8NNtOAZlyj9WAtjNwpTBM8iknCOWztYSTR
      JbJvFUzp7ndxs5xZpD+ylH12wFUZbAzdQVJ8eHVJJjRByVniTOg99zBJT4V/M1cC
      d44+nCiiAZCG+Ml1uzpfBF7QZwxG4VlfXrGV481KGERCK8n7sXaM10/rvcISWnHA
      2ZISDCdKZo+VnY9xOS+bVGGvZAycg9Sf0t4Yc5FE5bjqDfRtjhmdjXnKxF61yWKU
      OnIqjbdTwwOeNfHks9rM+Dn81CalOsgwboU2xDgKOdKet+KT+CRBpCttEA5Cpmj+
      fb+58Ec1gHKSABXKY5TSbj8RWmdOJDmca2Kjp1TwHLn9Z7ZsAh5j4+rxx0cGCS4u
      pq28jXJPFMT/WXSJzi9qo2ayMG/l6fRz9K4jyKIKrICD55EXx/TAcDYRwYSyXvKP
      hFDS4YcfYdC9fbpNrjKRG9uk8h/g+HaGxc2P+Bt0NgHsLImmTIYXCCGZ6cnX6nXl
      FC5Ecrv5ywemZf9QElwXQ1YMRuCmzkWyVwnEnWfcLSSnZs8L/fWf5vpMmuuYVQPi
      Kn4JNrvxcx+KeMaLiPfPSkIqumhRNAzCAlEDH7HrdeIOIMzLJ5TgoG5ReLY9fVCK
      wulWu2v7/0JhAnV+EK8zziRTq8m6ayPCp8/A9Qp0sjYkuWtJkVgNt2EmUnWHt90c
      iaybAQiKetTt8NWPg4egH7y6SHlnx9VoHAVPl4zj6ImRq9YmgNe2/2EGO6YocTTH
      K03l7UpgtWi5xOCTpGfFXVr17AR+bw5i4Wt30GnK4AchuPNyryFd0/Sul2adfJMb
      hIwIG3mAo8zSeaBwpRG1Rmj+uxo29eVUxotLQklewlTfLed4iKLVYl5oKT+FfQUz
      Yg+Ns0ZKmX+BG0C8nC0xFa79snHQyU2h+AfHHlPoNr8wDLsVP+0Qjkw3FiTJWtLt
      tpyJL6vNn1CJDmM1CbYOeknNxjtVE5UswjHq+xJ1FSwvmeVurgP32CkzIqMIdQm9
      l7aHJiSomnTUOurs6ITo1v3dJ5i05QkyfP4FuIPW2tf3op6Cl73HSbxYp7gT3kHD
      dt+jlLAbNyzMZl820yOV5Yt2o88CYviissSaNYh7ZQMcIiUojtYzQsdHwvOWeQ2f
      DjGs5cI/ZUIcG7JOjL0UYI9ZvbTcDz52A8tVL4eh9sTKLfORaKljQbQdCIAe7ro9
      A2cXMcralKmaYPO0eGMiBJn6oc/jvszW+Hi9baNUkjUHSel0zo23IhyONgt5qjVN
      9Mkcfa6s3v8oXm5epbCflCIVrjZj3NKKqC8OrXsIh5mwdURK1mKp4pqlLIiK5dr8
      99KVxT8Gh6YXXsIV96D/9uPJr9z0odEMazxsAf/8ExjVtLKVRDsOQsOYYsXp5vs+
      ZGYBBxLBSPvktc4FobnZqVqC7Orq4uVweGlLtJrGvTydRi6yP6qx4KLxPn6AmM0X
      6pg3O1JL8UHp+457MO0rQngwocidGaHQTLsm/J2rnIkzwIO0Inb3vx+hB9Ep6PPM
      isLnQGh/8FtkseeOUPBKZB5vJgvY3xwH0ynjZt6m6BYhn578fpm+u+BK62iSnrtB
      Mopv9rMC8U893N0jdYfMGFWPjXFOprY7ofEUrnDmaWhfBkYPSjfc/ZWKWKefjM2G
      OamYrAA9j1RZZgfoFHjmNz57LseE08wjK1Lw2b4EQEsnfwRMww6ZzIVDeaXttVrR
      ito+gsVZuY0Q/y4WfzlsIN3pwq86dZHu6JD86KEPdU/nMZt3YHmVnCqX6hRBvWrC
      Km6L6+ZAgdEYyObTnJN+fzPgvnb8wL/RZ+SjfNQus+LHCrAXSI/eax592k0abUDI
      h1aiRQ2F
      -----END PUBLIC KEY-----
